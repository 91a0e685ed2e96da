"""Prints a table's row count and a query's estimate.

thrift -r --gen py -out . thrift/statstore.thrift
python estimate.py HOST PORT DATABASE TABLE QUERY
"""

import sys

from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport import TSocket, TTransport

from statstore_thrift.estimator.ttypes import EstimatorRequest
from statstore_thrift.service import StatStore

host, port, database, table, query = sys.argv[1:]
transport = TTransport.TBufferedTransport(TSocket.TSocket(host, int(port)))
transport.open()
client = StatStore.Client(TBinaryProtocol(transport))
print("rows:", client.get_table(database, table).parameters["numRows"])
print("estimate:", round(client.estimate(EstimatorRequest(sql=query, database=database)).rows))
transport.close()
