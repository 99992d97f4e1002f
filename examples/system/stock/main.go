package main

import (
	"log"
	"net/http"
	"os"

	"github.com/redis/go-redis/v9"
)

func main() {
	counts := redis.NewClient(&redis.Options{Addr: os.Getenv("REDIS_ADDR")})
	http.HandleFunc("POST /items/{item}/reserve", func(w http.ResponseWriter, r *http.Request) {
		counts.Decr(r.Context(), r.PathValue("item"))
	})
	log.Fatal(http.ListenAndServe(":8000", nil))
}
