name: Traefik
groups: [traefik.io, traefik.containo.us]
charts:
  - name: traefik
    publishers: [traefik.github.io, helm.traefik.io, traefik/helm]
    tagged: { repository: traefik/traefik-helm-chart, tagPrefix: v, chartFile: traefik/Chart.yaml }
images: [traefik]
remotes: [traefik/traefik]
upstream:
  repository: traefik/traefik
  since: 2.9.1
  crds: ['docs/content/reference/dynamic-configuration/traefik.*_*.yaml']
