services:
  gateway:
    build: ./gateway
    ports: ["8080:80"]
  orders:
    build: ./orders
    environment:
      STOCK_URL: http://stock:8000
      DATABASE_URL: postgresql://orders-db/orders
  stock:
    build: ./stock
    environment:
      REDIS_ADDR: cache:6379
  mailer:
    build: ./mailer
  reports:
    build: ./reports
    environment:
      DATABASE_URL: postgresql://orders-db/orders
  orders-db:
    image: postgres:17
  cache:
    image: redis:7
  kafka:
    image: apache/kafka:3.8.0
