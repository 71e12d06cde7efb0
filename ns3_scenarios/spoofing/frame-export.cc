#include "frame-export.h"

#include <bit>

namespace ns3
{

static_assert(std::endian::native == std::endian::little);

FrameExport::FrameExport(const std::string& path,
                         uint64_t frames,
                         uint32_t antennas,
                         uint32_t subcarriers)
    : m_antennas(antennas)
{
    std::ostringstream description;
    description << "{'descr': [('time_s', '<f8'), ('step', '<u4'), ('spoofed', '|b1'), "
                   "('checked', '|b1'), ('accepted', '|b1'), ('distance', '<f8')";
    if (antennas > 0)
    {
        description << ", ('response', '<c8', (" << antennas << ", " << subcarriers << "))";
    }
    description << "], 'fortran_order': False, 'shape': (" << frames << ",)}";

    // The data start at a multiple of 64 bytes; the magic string and the length take 10.
    std::string header = description.str();
    header.append(63 - (header.size() + 10) % 64, ' ').push_back('\n');
    m_file.exceptions(std::ios::failbit | std::ios::badbit);
    m_file.open(path, std::ios::binary);
    m_file.write("\x93NUMPY\x01\x00", 8);
    Put<uint16_t>(header.size());
    m_file << header;
}

void
FrameExport::Write(uint32_t step, const HeldFrame& frame, const SpoofingDetector::Verdict& verdict)
{
    const auto& response = frame.response;
    Put(frame.time.GetSeconds());
    Put(step);
    Put(!frame.authentic);
    Put(frame.checked);
    Put(verdict.accepted);
    Put(verdict.distance);
    for (uint32_t antenna = 0; antenna < m_antennas; ++antenna)
    {
        for (size_t subcarrier = 0; subcarrier < response->GetNumPages(); ++subcarrier)
        {
            Put(std::complex<float>(response->Elem(antenna, 0, subcarrier)));
        }
    }
}

void
FrameExport::Close()
{
    m_file.close();
}

} // namespace ns3
