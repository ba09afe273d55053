topics:
  orders:
    subscriptions:
      - queue: billing
        raw: true
        filter: {event_type: [order_placed, order_cancelled]}
        dead-letter-queue: billing-dlq    # for what the topic cannot put into the queue
      - function: shipping
        filter: {event_type: [order_paid]}
      - stream: audit

queues:
  billing:
    dead-letter-queue: billing-dlq        # for what billing keeps failing on
  billing-dlq: {}

functions:
  shipping:
    command: ["${PYTHON}", runtime.py, shipping.handler]
    environment: {SHIPMENTS: "${SCRATCH}/shipments", PYTHONDONTWRITEBYTECODE: 1}
    trusted: true                         # no sandbox, so that the example runs on any system
    retry-seconds: 1                      # Lambda waits 60

streams:
  audit: {directory: "${SCRATCH}/audit", buffer-seconds: 1}

metrics: {token: "${METRICS_TOKEN}"}
