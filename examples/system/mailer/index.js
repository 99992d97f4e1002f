import { Kafka } from "kafkajs";

const consumer = new Kafka({ brokers: ["kafka:9092"] }).consumer({ groupId: "mailer" });
await consumer.subscribe({ topic: "order.placed" });
await consumer.run({
  eachMessage: ({ message }) =>
    fetch("https://api.mail.example/send", { method: "POST", body: message.value }),
});
