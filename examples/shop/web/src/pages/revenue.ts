import { get } from "@/client/http";

export const revenuePage = async () => `${await get<number>("/revenue")} cents`;
