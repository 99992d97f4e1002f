"""The words that the language builds in."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Exactly aglc's. Our own words (`layers`, `only`, `each`…) stay free, so its specs stay valid.
KEYWORDS = _words("""
    actions after allow always assert auth before branch by change_policy checks classification
    component connectivity contents contract data data_policy dataflow degrade deny deploy
    deployments di_policy encryption ensure enum event event_policy eventual every failure_mode
    false flow from id_token in inject invariant issues jurisdiction latency layer lifetime machine
    metadata mutation never no node null on operation operation_policy p50 p95 p99 packages pages
    paths permission plugin preceded_by protocol publish publishes pull_request query rate_limit
    reach release repo require resolve resource role rpc runs_on scoped security_events
    semi_trusted service singleton some subscribes subscription tag test touched transient
    transition true trust trust_policy trusted untrusted value_policy via when where
    workflow_policy
""")

NODE_TYPES = _words("""
    server container k8s_pod lambda edge_function edge_mobile edge_desktop edge_embedded
    edge_wearable gpu_node cluster serverless

    load_balancer api_gateway cdn service_mesh vpn private_link p2p ble lora grpc_channel websocket

    rest_api graphql_api grpc_service websocket_server event_stream message_queue queue

    postgres mysql mssql sqlite relational_db dynamodb mongodb firestore cosmosdb document_db
    elasticsearch opensearch clickhouse bigquery cassandra timescaledb influxdb time_series_db
    neo4j neptune graph_db vector_db pinecone weaviate spatial_db

    redis memcached elasticache cache s3_bucket blob_storage object_store

    oauth_provider identity_server jwt_issuer

    inference_endpoint embedding_pipeline rag_store agent_runtime model_registry guardrail
    fine_tune_job eval_harness

    ci_runner package_registry container_registry static_host release_host
""")
RESOURCE_TYPES = _words("""
    secure_storage local_preferences external_api local_database reactive_stream message_bus
    file_system sensor device_hardware
""")
ROLES = _words("presentation application domain data_access infrastructure integration test")

NUMERIC_TYPES = _words("Int Float Money")
SCALAR_TYPES = NUMERIC_TYPES | _words("UUID String Bool Timestamp DateTime Bytes Json")
GENERIC_ARITY = {"List": 1, "Optional": 1, "Map": 2}
RELATIONS = ("==", "!=", "<", "<=", ">", ">=")

TRUST_LEVELS = _words("trusted untrusted semi_trusted")
INFRASTRUCTURE_PROPERTIES = {
    "trust": TRUST_LEVELS,
    "auth": _words("none jwt oauth2 api_key mtls basic cookie saml"),
    "protocol": _words("http https h2 h3 grpc ws wss amqp mqtt tcp udp"),
    "connectivity": _words("always_on intermittent offline_first"),
}
