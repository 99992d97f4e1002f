"""The shapes of Go's handlers."""

import pytest

from tests.links.handlers.edits import changes

FILES = {
    "go.mod": "module shop\n",
    "model/model.go": """package model
type Base struct { ID int `json:"id"` }
type Order struct {
	Base
	Total int `json:"total"`
	Note string
	seen bool
}
type Store interface { All() ([]*Order, error) }
""",
    "main.go": """package main
import ("encoding/json"; "net/http"; "github.com/gin-gonic/gin"; "shop/model")
type API struct { store model.Store }
type Draft struct {
	Code string `json:"code" binding:"required,max=8"`
	Count int `json:"count"`
}
type Search struct { Text string `form:"q"` }
func reply(w http.ResponseWriter, status int, value any) {
	w.WriteHeader(status)
	json.NewEncoder(w).Encode(value)
}
func (a *API) all(w http.ResponseWriter, r *http.Request) {
	var in struct { Shop string `json:"shop"` }
	json.NewDecoder(r.Body).Decode(&in)
	orders, err := a.store.All()
	if len(orders) == 0 {
		reply(w, http.StatusNotFound, map[string]string{"error": "none"})
		return
	}
	reply(w, http.StatusOK, orders)
}
func add(c *gin.Context) {
	var draft Draft
	search := Search{}
	c.ShouldBindQuery(&search)
	if err := c.ShouldBindJSON(&draft); err != nil {
		c.JSON(400, gin.H{"error": err.Error()})
		return
	}
	c.JSON(http.StatusCreated, gin.H{"number": 1})
}
func main() {
	api := &API{}
	http.HandleFunc("POST /search", api.all)
	gin.Default().POST("/orders", add)
}
""",
}


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({'"total"': '"sum"'}, "response[].total was removed"),
        ({'"total"': '"-"'}, "response[].total was removed"),
        ({'"total"': '"total,omitempty"'}, "response[].total may now be missing"),
        ({"Total int": "Total *int"}, "response[].total may now be null"),
        ({"Total int": "Sum int", "seen bool": "", "[]*Order": "[]Order"}, ""),
        ({"Note string": "note string"}, "response[].Note was removed"),
        ({"\tBase\n": '\tBase `json:"base"`\n'}, "response[].id was removed"),
        ({"\tBase\n": '\tKey int `json:"id"`\n'}, ""),
        (
            {"type Store": "func (o Order) MarshalJSON() ([]byte, error) {}\ntype Store"},
            "gap at response[]",
        ),
        ({'"error"': '"message"'}, ""),
        ({'"number"': '"id"'}, "response.number was removed"),
        ({'"shop"`': '"store"`'}, "request.shop was removed"),
        ({'"count"': '"Count"'}, ""),
        (
            {'"count"': '"count" binding:"required"'},
            "request.count is newly required",
        ),
        ({"max=8": "max=4"}, "request.code changed its maxLength from 8 to 4"),
        ({'form:"q"': 'form:"text"'}, "query.q was removed"),
    ],
)
def test_go(edits, expected):
    assert changes(FILES, edits) == expected
