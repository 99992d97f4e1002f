export { listOrders } from "./orders";
