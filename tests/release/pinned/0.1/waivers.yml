version: 1
waivers:
  - id: DataBoundary:Api:Data:src/api/orders.ts:1
    owner: web
    reason: being split
    expires_at: '2999-01-01T00:00:00Z'
    created_at: '2026-12-25T15:44:28Z'
    covers:
      - violation: DataBoundary:Api:Data:src/api/orders.ts:1
        rule: DataBoundary:DenyFlow
        edges:
          - file: src/api/orders.ts
            target: src/data/store.ts
