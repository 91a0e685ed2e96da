#include "server/access.h"

#include <gtest/gtest.h>

namespace statstore::server {
namespace {

TEST(Access, AReadersShortNameCoversEveryRealmAndHost) {
  const Access access("bi, audit@CORP", "");
  for (const char* reader : {"bi", "bi@CORP", "bi/node1@OTHER", "audit@CORP", "audit/n@CORP"}) {
    EXPECT_FALSE(access.MayWrite(reader)) << reader;
  }
  for (const char* writer : {"big", "audit", "audit@OTHER", ""}) {
    EXPECT_TRUE(access.MayWrite(writer)) << writer;
  }
}

TEST(Access, AWritersNameReachesNoOtherRealm) {
  const Access access("", "etl,spark@CORP");
  for (const char* writer : {"etl", "spark@CORP", "spark/node1@CORP"}) {
    EXPECT_TRUE(access.MayWrite(writer)) << writer;
  }
  for (const char* reader : {"etl@OTHER", "etl/x", "spark", "spark@OTHER", "anyone"}) {
    EXPECT_FALSE(access.MayWrite(reader)) << reader;
  }
}

}  // namespace
}  // namespace statstore::server
