processors:
  - {class: trustgraph.flow.service.Processor, params: {id: flow-svc, config_timeout: 30}}
  - {class: trustgraph.chunking.recursive.Processor, params: {id: chunker, config_timeout: 30}}
