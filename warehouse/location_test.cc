#include "warehouse/location.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace statstore {
namespace {

TEST(Location, IsSpelledAsHadoopSpellsIt) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"/a/b/", "file:/a/b"},
           {"file:///a//b/./c/..", "file:/a/b"},
           {"/../a", "file:/a"},
           {"/a b/c%2Fd/e:f?g#h", "file:/a b/c%2Fd/e:f?g#h"},
           {"S3A://bucket", "s3a://bucket/"},
           {"hdfs://node:8020/a/", "hdfs://node:8020/a"}}) {
    EXPECT_EQ(Location::Parse(text).ToString(), expected);
  }
}

TEST(Location, RefusesWhatIsNotAbsolute) {
  for (const std::string& text : {std::string(), std::string("a/b"), std::string("file:a"),
                                  std::string("/a\0b", 4), std::string(3000, '/')}) {
    EXPECT_THROW(Location::Parse(text), Error);
  }
}

TEST(Location, KeysAgreeAcrossSpellings) {
  EXPECT_EQ(Location::Parse("s3a://b/t/").Key(), Location::Parse("s3://b/t").Key());
  EXPECT_EQ(Location::Parse("/").Key(), "file:///");
  EXPECT_FALSE(Location::Parse("s3://b/t2").Key().starts_with(Location::Parse("s3://b/t").Key()));
}

}  // namespace
}  // namespace statstore
