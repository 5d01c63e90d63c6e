name: Argo CD
groups: [argoproj.io]
kinds: [Application, ApplicationSet, AppProject]
charts:
  - name: argo-cd
    publishers: [argoproj]
    tagged: { repository: argoproj/argo-helm, tagPrefix: argo-cd-, chartFile: charts/argo-cd/Chart.yaml }
images: [argoproj/argocd]
remotes: [argoproj/argo-cd]
upstream:
  repository: argoproj/argo-cd
  since: 2.4.0
  crds: ['manifests/crds/*-crd.yaml']
  types:
    argoproj.io/v1alpha1: pkg/apis/application/v1alpha1
  plainTypes: [ApplicationDestination]
writes:
  # Each sync of an Application starts with an update of the whole object.
  - group: argoproj.io
    kind: Application
    action: round-trips
    fields: [/spec]
    # NormalizeApplicationSpec works on a copy of each of several sources, so only a single one loses its blocks.
    erases: [/spec/syncPolicy, '/spec/source/{directory,helm,kustomize}']
    link: https://github.com/argoproj/argo-cd/blob/v3.4.3/util/argo/argo.go#L943
    example:
      objects:
        - apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: { namespace: argocd }
          spec:
            project: default
            destination: { server: 'https://kubernetes.default.svc', namespace: NAME }
            source:
              { repoURL: 'https://charts.example.com', chart: web, targetRevision: 1.0.0, helm: { skipCrds: false } }
            ignoreDifferences: [{ group: '', kind: ConfigMap, jsonPointers: [/data/colour] }]
      patch: { /spec/source/helm: null, /spec/ignoreDifferences/0/group: null }
  - controller: the ApplicationSet controller
    group: argoproj.io
    kind: ApplicationSet
    when:
      - field: /spec/generators/*/{,matrix/generators/*/,merge/generators/*/}{git,pullRequest,plugin}
    action: round-trips
    fields: [/spec]
    managers: [argocd-applicationset-controller]
    assumption: a Git webhook asks the ApplicationSet controller for refreshes
    link: https://github.com/argoproj/argo-cd/blob/v3.4.3/applicationset/controllers/applicationset_controller.go#L384
    report: https://github.com/argoproj/argo-cd/issues/24647
    example:
      objects:
        - apiVersion: argoproj.io/v1alpha1
          kind: ApplicationSet
          spec:
            generators:
              - git:
                  {
                    repoURL: 'https://git.example.com/teams.git',
                    revision: HEAD,
                    directories: [{ path: a, exclude: false }],
                  }
            template:
              metadata: { name: '{{path}}' }
              spec:
                project: default
                destination: { server: 'https://kubernetes.default.svc' }
                source: { repoURL: 'https://git.example.com/teams.git', path: '{{path}}' }
      patch:
        /spec/generators/0/git/directories/0/exclude: null
        /spec/generators/0/git/template: { metadata: {}, spec: { destination: {}, project: '' } }
  - controller: Argo CD's API server
    presence: implied
    kind: Secret
    name: argocd-secret
    action: fills
    fields: [/data]
    link: https://github.com/argoproj/argo-cd/blob/v3.4.3/util/settings/settings.go#L1677
    example:
      objects: [{ kind: Secret, metadata: { name: argocd-secret }, data: {} }]
      patch: { /data/server.secretkey: c2lnbmF0dXJl }
