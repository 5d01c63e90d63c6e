name: Elastic Cloud on Kubernetes
groups:
  [
    elasticsearch.k8s.elastic.co,
    kibana.k8s.elastic.co,
    apm.k8s.elastic.co,
    beat.k8s.elastic.co,
    agent.k8s.elastic.co,
    logstash.k8s.elastic.co,
    enterprisesearch.k8s.elastic.co,
    maps.k8s.elastic.co,
    autoscaling.k8s.elastic.co,
    stackconfigpolicy.k8s.elastic.co,
  ]
charts:
  - name: eck-operator
    publishers: [elastic.co]
    sameVersion: true
  - name: eck-operator-crds
    publishers: [elastic.co]
    sameVersion: true
images: [eck/eck-operator]
remotes: [elastic/cloud-on-k8s]
subscriptions: [elastic-cloud-eck, elasticsearch-eck-operator-certified]
upstream:
  repository: elastic/cloud-on-k8s
  since: 2.10.0
  crds: [config/crds/v1/all-crds.yaml]
  types:
    elasticsearch.k8s.elastic.co/v1: pkg/apis/elasticsearch/v1
    kibana.k8s.elastic.co/v1: pkg/apis/kibana/v1
writes:
  - controller: the ECK operator
    presence: implied
    group: '*.k8s.io'
    kind: '{*WebhookConfiguration,APIService,CustomResourceDefinition}'
    name: '{elastic-webhook.k8s.elastic.co,elastic-operator.*.k8s.elastic.co}'
    action: injects-ca
    fields: ['/{webhooks/*/clientConfig,spec,spec/conversion/webhook/clientConfig}/caBundle']
    link: https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/webhook/admission_registration.go#L87
    report: https://github.com/elastic/cloud-on-k8s/issues/6641
    example:
      objects:
        - kind: ValidatingWebhookConfiguration
          metadata: { name: elastic-webhook.k8s.elastic.co }
          webhooks: [{ clientConfig: { caBundle: Cg== } }]
      patch: { /webhooks/0/clientConfig/caBundle: Y2E= }
  - &annotating
    controller: the ECK operator
    group: elasticsearch.k8s.elastic.co
    kind: Elasticsearch
    action: round-trips
    fields: [/spec]
    managers: [elastic-operator]
    assumption: ECK has recorded something in the object's annotations since the last sync, as it does on a new cluster
    link: https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/elasticsearch/elasticsearch_controller.go#L369
    report: https://github.com/elastic/cloud-on-k8s/issues/8781
    example:
      objects:
        - apiVersion: elasticsearch.k8s.elastic.co/v1
          kind: Elasticsearch
          spec:
            version: 9.1.0
            nodeSets: [{ name: data, count: 1, podTemplate: { spec: { containers: [{ name: elasticsearch }] } } }]
      patch: { /spec/nodeSets/0/podTemplate/metadata: {}, /spec/nodeSets/0/podTemplate/spec/containers/0/resources: {} }
  - <<: *annotating
    group: kibana.k8s.elastic.co
    kind: Kibana
    when: [{ field: /spec/elasticsearchRef }]
    link: https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/association/conf.go#L257
    example:
      objects:
        - apiVersion: kibana.k8s.elastic.co/v1
          kind: Kibana
          spec:
            version: 9.1.0
            elasticsearchRef: { name: search }
            podTemplate: { spec: { containers: [{ name: kibana, resources: { limits: { memory: 1024Mi } } }] } }
      patch: { /spec/podTemplate/spec/containers/0/resources/limits/memory: 1Gi }
  - controller: ECK's autoscaler
    group: elasticsearch.k8s.elastic.co
    kind: Elasticsearch
    namedBy:
      { group: autoscaling.k8s.elastic.co, kind: ElasticsearchAutoscaler, nameFields: [/spec/elasticsearchRef/name] }
    fields: [/spec/nodeSets/*/count]
    managers: [elastic-operator]
    assumption: the cluster has an Enterprise licence, and a policy covers the roles of this node set
    link: https://github.com/elastic/cloud-on-k8s/blob/v3.5.0/pkg/controller/autoscaling/elasticsearch/reconcile.go#L59
    example:
      objects:
        - apiVersion: elasticsearch.k8s.elastic.co/v1
          kind: Elasticsearch
          spec: { version: 9.1.0, nodeSets: [{ name: data, count: 1, podTemplate: { metadata: {}, spec: {} } }] }
        - apiVersion: autoscaling.k8s.elastic.co/v1alpha1
          kind: ElasticsearchAutoscaler
          spec: { elasticsearchRef: { name: NAME }, policies: [] }
      patch: { /spec/nodeSets/0/count: 3 }
