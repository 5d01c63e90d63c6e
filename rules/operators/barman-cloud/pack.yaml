name: "CloudNativePG's Barman Cloud plugin"
groups: [barmancloud.cnpg.io]
charts:
  - name: plugin-barman-cloud
    publishers: [cloudnative-pg]
    tagged:
      {
        repository: cloudnative-pg/charts,
        tagPrefix: plugin-barman-cloud-,
        chartFile: charts/plugin-barman-cloud/Chart.yaml,
      }
images: [cloudnative-pg/plugin-barman-cloud]
remotes: [cloudnative-pg/plugin-barman-cloud]
upstream:
  repository: cloudnative-pg/plugin-barman-cloud
  since: 0.1.0
  crds: ['config/crd/bases/*.yaml']
