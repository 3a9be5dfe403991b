// The binary form of metadata that no library holds, which docs/packages.md specifies.
#ifndef FERRULE_METADATA_METADATA_BINARY_H_
#define FERRULE_METADATA_METADATA_BINARY_H_

#include "ferrule/metadata/metadata.h"
#include "ferrule/module/binary_io.h"

namespace ferrule {

void WriteMetadata(const Metadata& metadata, BinaryWriter& writer);
Metadata ReadMetadata(BinaryReader& reader);

}  // namespace ferrule

#endif  // FERRULE_METADATA_METADATA_BINARY_H_
