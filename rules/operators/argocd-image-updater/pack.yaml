name: Argo CD Image Updater
groups: [argocd-image-updater.argoproj.io]
charts:
  - name: argocd-image-updater
    publishers: [argoproj]
    tagged:
      {
        repository: argoproj/argo-helm,
        tagPrefix: argocd-image-updater-,
        chartFile: charts/argocd-image-updater/Chart.yaml,
      }
images: [argoprojlabs/argocd-image-updater]
remotes: [argoproj-labs/argocd-image-updater]
upstream:
  repository: argoproj-labs/argocd-image-updater
  since: 1.0.0
  crds: ['config/crd/bases/*.yaml']
writes:
  - &parameters
    releases: <1.0.0
    group: argoproj.io
    kind: Application
    when:
      - field: /metadata/annotations/argocd-image-updater.argoproj.io~1image-list
      - { field: /metadata/annotations/argocd-image-updater.argoproj.io~1write-back-method, isNot: [git*] }
    action: appends
    fields: ['/spec/{source,sources/*}/{helm/parameters,kustomize/images}']
    required: true
    managers: [argocd-image-updater]
    advice: have Image Updater write back to Git, with the method git
    link: https://github.com/argoproj-labs/argocd-image-updater/blob/v0.16.0/pkg/argocd/argocd.go#L486
    report: https://github.com/argoproj-labs/argocd-image-updater/issues/132
    example:
      release: 0.16.0
      objects:
        - apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: &annotated
            namespace: argocd
            annotations: { argocd-image-updater.argoproj.io/image-list: web=registry.example.com/web }
          spec: &spec
            project: default
            destination: { server: 'https://kubernetes.default.svc', namespace: NAME }
            source:
              repoURL: https://charts.example.com
              chart: web
              targetRevision: 1.0.0
              helm: { parameters: [{ name: colour, value: blue }] }
      patch: &tagged { /spec/source/helm/parameters/1: { name: image.tag, value: 1.4.3, forceString: true } }
  # From 1.0 an ImageUpdater chooses the Applications, and may leave the rest to their annotations.
  - <<: *parameters
    releases: '>=1.0.0'
    namedBy:
      group: argocd-image-updater.argoproj.io
      kind: ImageUpdater
      nameFields: [/spec/applicationRefs/*/namePattern]
      when: [{ field: ../useAnnotations, is: [true] }, { field: ../labelSelectors, exists: false }]
    link: https://github.com/argoproj-labs/argocd-image-updater/blob/v1.3.0/pkg/argocd/argocd.go#L296
    example:
      objects:
        - { apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: *annotated, spec: *spec }
        - apiVersion: argocd-image-updater.argoproj.io/v1alpha1
          kind: ImageUpdater
          metadata: { namespace: argocd }
          spec: { applicationRefs: [{ namePattern: NAME, useAnnotations: true }] }
      patch: *tagged
  - <<: *parameters
    releases: '>=1.0.0'
    when: []
    namedBy:
      group: argocd-image-updater.argoproj.io
      kind: ImageUpdater
      nameFields: [/spec/applicationRefs/*/namePattern]
      when:
        - field: ../images/0
        - { field: ../useAnnotations, isNot: [true] }
        - { field: ../labelSelectors, exists: false }
        - { field: '/spec/{,applicationRefs/*/}writeBackConfig/method', isNot: [git*] }
    link: https://github.com/argoproj-labs/argocd-image-updater/blob/v1.3.0/pkg/argocd/update.go#L1232
    example:
      objects:
        - { apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: { namespace: argocd }, spec: *spec }
        - apiVersion: argocd-image-updater.argoproj.io/v1alpha1
          kind: ImageUpdater
          metadata: { namespace: argocd }
          spec:
            { applicationRefs: [{ namePattern: NAME*, images: [{ alias: web, imageName: registry.example.com/web }] }] }
      patch: *tagged
