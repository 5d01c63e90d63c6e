name: Gafaelfawr
groups: [gafaelfawr.lsst.io]
images: [lsst-sqre/gafaelfawr]
remotes: [lsst-sqre/gafaelfawr]
upstream:
  repository: lsst-sqre/gafaelfawr
  since: 11.0.0
  crds: ['crds/*.yaml']
