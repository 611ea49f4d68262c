processors:
  - {class: trustgraph.config.service.Processor, params: {id: config-svc}}
  - {class: trustgraph.flow.service.Processor, params: {id: flow-svc, config_timeout: 3}}
  - {class: trustgraph.chunking.recursive.Processor, params: {id: chunker, config_timeout: 3}}
