#include "server/transport/message_scanner.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/protocol/TCompactProtocol.h>
#include <thrift/transport/TBufferTransports.h>

#include "common/bytes.h"
#include "objects_types.h"

namespace statstore::server {
namespace {

using State = MessageScanner::State;

// A call whose arguments use every kind of value.
std::string EncodeCall(const Encoding& encoding) {
  wire::Table table;
  table.tableName = std::string(200, 'n');
  table.__set_id(-1);
  table.__set_temporary(true);
  table.parameters = {{"a", "b"}, {"c", ""}};
  table.partitionKeys.resize(20);
  table.__isset.sd = table.sd.__isset.skewedInfo = table.__isset.colStats = true;
  table.sd.skewedInfo.skewedColValueLocationMaps[{"x", "y"}] = "z";
  table.colStats.statsObj.emplace_back().statsData.__set_doubleStats({});

  namespace protocol = apache::thrift::protocol;
  const auto buffer = std::make_shared<apache::thrift::transport::TMemoryBuffer>();
  protocol::TBinaryProtocol binary(buffer);
  protocol::TCompactProtocol compact(buffer);
  protocol::TProtocol* out = &binary;
  if (encoding.compact) out = &compact;
  out->writeMessageBegin("create_table", protocol::T_CALL, 70'000);
  table.write(out);
  std::string call;
  if (encoding.framed) AppendBig(call, buffer->available_read());
  return call + buffer->getBufferAsString();
}

const std::vector<Encoding> kEncodings{{false, false}, {false, true}, {true, false}, {true, true}};

TEST(MessageScanner, FindsTheEndWhereverTheInputIsSplit) {
  for (const Encoding& encoding : kEncodings) {
    const std::string call = EncodeCall(encoding);
    MessageScanner bytewise({});
    for (size_t cut = 0; cut < call.size(); ++cut) {
      ASSERT_EQ(bytewise.Scan(call.substr(0, cut)), State::kNeedMore) << cut;
      MessageScanner scanner({});
      ASSERT_EQ(scanner.Scan(call.substr(0, cut)), State::kNeedMore) << cut;
      ASSERT_EQ(scanner.Scan(call + call), State::kComplete) << cut;
      ASSERT_EQ(scanner.size(), call.size());
    }
    ASSERT_EQ(bytewise.Scan(call), State::kComplete);
    EXPECT_EQ(bytewise.header()->method, "create_table");
    EXPECT_EQ(bytewise.header()->sequence_id, 70'000);
    EXPECT_EQ(bytewise.encoding().framed, encoding.framed);
    EXPECT_EQ(bytewise.encoding().compact, encoding.compact);
  }
}

TEST(MessageScanner, AppliesEachLimitExactly) {
  for (const Encoding& encoding : kEncodings) {
    const std::string call = EncodeCall(encoding);
    const size_t bytes = call.size() - (encoding.framed ? 4 : 0);
    EXPECT_EQ(MessageScanner({bytes, 5, 26}).Scan(call), State::kRefused);
    EXPECT_EQ(MessageScanner({bytes, 6, 25}).Scan(call), State::kRefused);
    EXPECT_EQ(MessageScanner({bytes - 1, 6, 26}).Scan(call), State::kRefused);
    EXPECT_EQ(MessageScanner({bytes, 6, 26}).Scan(call), State::kComplete);
  }
}

TEST(MessageScanner, RefusesAFrameOfTheWrongLength) {
  const std::string message = EncodeCall({});
  for (const size_t length : {size_t{0}, size_t{5}, message.size() - 1, message.size() + 1}) {
    std::string frame;
    AppendBig(frame, static_cast<uint32_t>(length));
    EXPECT_EQ(MessageScanner({}).Scan(frame + message + "rest"), State::kRefused) << length;
  }
}

TEST(MessageScanner, DamagedInputGetsOneVerdictHoweverItArrives) {
  EXPECT_TRUE(rc::check([](uint8_t damage) {
    std::string call = EncodeCall(*rc::gen::elementOf(kEncodings));
    call[*rc::gen::inRange<size_t>(0, call.size())] = static_cast<char>(damage);
    MessageScanner in_parts({});
    in_parts.Scan(call.substr(0, *rc::gen::inRange<size_t>(0, call.size())));
    RC_ASSERT(in_parts.Scan(call) == MessageScanner({}).Scan(call));
  }));
}

}  // namespace
}  // namespace statstore::server
