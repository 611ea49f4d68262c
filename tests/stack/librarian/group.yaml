processors:
  - class: trustgraph.librarian.Processor
    params: {id: librarian, config_timeout: 30, object_store_access_key: test, object_store_secret_key: testtest}
