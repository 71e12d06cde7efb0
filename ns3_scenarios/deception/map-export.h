#ifndef NETDUEL_DECEPTION_MAP_EXPORT_H
#define NETDUEL_DECEPTION_MAP_EXPORT_H

#include "network.h"

namespace deception
{

/** Writes each layout, and each thing that the attacker learns of it, as rows of a CSV file. */
void ExportMap(const Network& network, const std::string& path);

} // namespace deception

#endif
