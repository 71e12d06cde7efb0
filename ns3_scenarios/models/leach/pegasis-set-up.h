#ifndef NETDUEL_PEGASIS_SET_UP_H
#define NETDUEL_PEGASIS_SET_UP_H

#include "leach-set-up.h"

namespace ns3
{

/**
 * PEGASIS: the sensors form one chain, and their readings merge along it towards a leader.
 *
 * The base station builds the chain, with LEACH-C's reports and broadcast. It calls for those in
 * the first round, and after each round in which a reading was missing.
 *
 * Scope and limitations: slots take the place of the paper's token.
 */
class PegasisSetUp : public LeachCentralSetUp
{
  public:
    using LeachCentralSetUp::LeachCentralSetUp;
    void Begin(bool elected) override;
    void Receive(LeachId sender, const LeachFrame& frame) override;

  private:
    void TakePlace() override;

    bool m_rebuilding{false};
};

} // namespace ns3

#endif
