// Prints a table's row count and a query's estimate.
//
// Go has no maps whose keys are lists, so a copy of the IDL goes without the one field that is one.
//
//	cp -r ../../thrift idl && sed -i /skewedColValueLocationMaps/d idl/objects.thrift
//	thrift -r --gen go:package_prefix=example/,skip_remote -out . idl/statstore.thrift
//	go run . HOST PORT DATABASE TABLE QUERY
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"

	"example/statstore/estimator"
	"example/statstore/service"

	"github.com/apache/thrift/lib/go/thrift"
)

func main() {
	database, name, query := os.Args[3], os.Args[4], os.Args[5]
	socket := thrift.NewTSocketConf(net.JoinHostPort(os.Args[1], os.Args[2]), nil)
	if err := socket.Open(); err != nil {
		log.Fatal(err)
	}
	defer socket.Close()
	transport := thrift.NewTBufferedTransport(socket, 8192)
	client := service.NewStatStoreClientFactory(transport, thrift.NewTBinaryProtocolFactoryConf(nil))

	table, err := client.GetTable(context.Background(), database, name)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("rows:", table.Parameters["numRows"])

	request := &estimator.EstimatorRequest{Sql: &query, Database: &database}
	estimate, err := client.Estimate(context.Background(), request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("estimate: %.0f\n", estimate.Rows)
}
