name: Envoy Gateway
groups: [gateway.envoyproxy.io]
charts:
  - name: gateway-helm
    publishers: [envoyproxy]
    sameVersion: true
  - name: gateway-crds-helm
    publishers: [envoyproxy]
    sameVersion: true
images: [envoyproxy/gateway]
remotes: [envoyproxy/gateway]
upstream:
  repository: envoyproxy/gateway
  since: 0.5.0
  crds: ['charts/gateway-helm/**/crds/generated/*.yaml']
