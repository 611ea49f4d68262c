# For Quire in the place of TrustGraph's decoder. Stop that first; docs/operations.md has the steps.

# TrustGraph's brokers advertise bare names, which resolve only in its namespace.
namespace: trustgraph
# Its Prometheus scrapes document-decoder:8000.
serviceName: document-decoder
