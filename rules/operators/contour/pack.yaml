name: Contour
groups: [projectcontour.io]
images: [projectcontour/contour]
remotes: [projectcontour/contour]
upstream:
  repository: projectcontour/contour
  since: 1.27.0
  crds: [examples/contour/01-crds.yaml]
