name: Tailscale Operator
groups: [tailscale.com]
charts:
  - name: tailscale-operator
    publishers: [tailscale.com]
    sameVersion: true
images: [tailscale/k8s-operator]
remotes: [tailscale/tailscale]
upstream:
  repository: tailscale/tailscale
  since: 1.66.0
  crds: ['cmd/k8s-operator/deploy/crds/*.yaml']
