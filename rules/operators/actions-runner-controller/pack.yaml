name: Actions Runner Controller
groups: [actions.github.com]
charts:
  - name: gha-runner-scale-set-controller
    publishers: [actions/actions-runner-controller-charts]
    sameVersion: true
images: [actions/gha-runner-scale-set-controller]
upstream:
  repository: actions/actions-runner-controller
  tagPrefix: gha-runner-scale-set-
  since: 0.9.0
  crds: ['charts/gha-runner-scale-set-controller/crds/*.yaml']
