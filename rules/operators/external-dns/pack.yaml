name: ExternalDNS
groups: [externaldns.k8s.io]
charts:
  - name: external-dns
    publishers: [kubernetes-sigs]
    tagged:
      {
        repository: kubernetes-sigs/external-dns,
        tagPrefix: external-dns-helm-chart-,
        chartFile: charts/external-dns/Chart.yaml,
      }
images: [external-dns/external-dns]
remotes: [kubernetes-sigs/external-dns]
upstream:
  repository: kubernetes-sigs/external-dns
  since: 0.14.0
  crds: ['docs/{contributing/crd-source,sources/crd}/crd-manifest.yaml', 'config/crd/standard/*.yaml']
