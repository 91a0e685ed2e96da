// Thrift structs as the bytes of a `definition` column.
#pragma once

#include <thrift/TBase.h>

#include <string>
#include <string_view>

namespace statstore::storage {

std::string EncodeDefinition(const apache::thrift::TBase& value);
void DecodeDefinition(std::string_view bytes, apache::thrift::TBase& value);

}  // namespace statstore::storage
