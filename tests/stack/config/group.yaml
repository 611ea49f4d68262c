processors:
  - {class: trustgraph.config.service.Processor, params: {id: config-svc}}
