#ifndef NETDUEL_DECEPTION_HEADER_H
#define NETDUEL_DECEPTION_HEADER_H

#include "ns3/header.h"

namespace ns3
{

/** The payload of every datagram in a deceptive network: a kind and one number. */
class DeceptionHeader : public Header
{
  public:
    enum Kind : uint8_t
    {
        REQUEST,  ///< the client's, with a sequence number
        RESPONSE, ///< only the service can give it
        NOTICE,   ///< the service's new address, for the client
        PROBE,
        TRACE, ///< a probe with a limited TTL
        ALIVE, ///< any host's answer to either
        VERIFY,
        TOKEN,   ///< the service's answer to that
        REFUSAL, ///< a decoy's answer to a request or a verification
        STRIKE,  ///< carries a token
    };

    static TypeId GetTypeId();

    DeceptionHeader() = default;
    DeceptionHeader(Kind kind, uint32_t value = 0);

    Kind GetKind() const;
    const char* GetKindName() const;
    uint32_t GetValue() const;

    TypeId GetInstanceTypeId() const override;
    uint32_t GetSerializedSize() const override;
    void Serialize(Buffer::Iterator start) const override;
    uint32_t Deserialize(Buffer::Iterator start) override;
    void Print(std::ostream& os) const override;

  private:
    Kind m_kind{REQUEST};
    uint32_t m_value{0};
};

} // namespace ns3

#endif
