#ifndef MEASURED_SPECTRUM_PROPAGATION_LOSS_MODEL_H
#define MEASURED_SPECTRUM_PROPAGATION_LOSS_MODEL_H

#include "ns3/phased-array-spectrum-propagation-loss-model.h"

#include <complex>
#include <map>
#include <vector>

namespace ns3
{

/**
 * Gives each signal the next channel response that was recorded for its sender.
 *
 * The response goes into the signal's spectrumChannelMatrix (antennas x 1 x bands). A signal at
 * ReferenceDensity gets the recorded values, and other signals get them in proportion to their
 * amplitude. After its last response, a recording starts again.
 *
 * Scope and limitations: the PSD is left as it is, because a recording holds only frames that were
 * decoded. Positions and time are ignored, and the channel must have one receiver.
 */
class MeasuredSpectrumPropagationLossModel : public PhasedArraySpectrumPropagationLossModel
{
  public:
    static TypeId GetTypeId();

    /// @param values The responses in order, each as antennas x bands in row-major order
    void SetRecording(Ptr<const MobilityModel> sender, std::vector<std::complex<float>> values);

    /// The number of responses that this sender's signals have used so far.
    size_t GetNUsed(Ptr<const MobilityModel> sender) const;

  private:
    struct Recording
    {
        std::vector<std::complex<float>> values;
        mutable size_t used{0};
    };

    Ptr<SpectrumSignalParameters> DoCalcRxPowerSpectralDensity(
        Ptr<const SpectrumSignalParameters> params,
        Ptr<const MobilityModel> sender,
        Ptr<const MobilityModel> receiver,
        Ptr<const PhasedArrayModel> senderArray,
        Ptr<const PhasedArrayModel> receiverArray) const override;
    int64_t DoAssignStreams(int64_t stream) override;

    uint32_t m_antennas;
    double m_referenceDensity;
    std::map<Ptr<const MobilityModel>, Recording> m_recordings;
};

} // namespace ns3

#endif
