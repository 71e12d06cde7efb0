#include "ns3_scenarios/models/scatterer-channel/scatterer-spectrum-propagation-loss-model.h"

#include "ns3/abort.h"
#include "ns3/double.h"
#include "ns3/log.h"
#include "ns3/spectrum-signal-parameters.h"

#include <array>
#include <complex>

namespace ns3
{

NS_LOG_COMPONENT_DEFINE("ScattererSpectrumPropagationLossModel");
NS_OBJECT_ENSURE_REGISTERED(ScattererSpectrumPropagationLossModel);

namespace
{

using Complex = std::complex<double>;

constexpr double SPEED_OF_LIGHT = 299792458.0;

Complex
Phasor(double hertz, double metres)
{
    return std::polar(1.0, -2 * M_PI * hertz * metres / SPEED_OF_LIGHT);
}

/// The phase by which each element leads the array's origin, on a path that runs towards a point.
std::vector<Complex>
Steer(const PhasedArrayModel& array, const Vector& origin, const Vector& towards)
{
    const Vector way = towards - origin;
    const double length = way.GetLength();
    std::vector<Complex> leads(array.GetNumElems(), 1.0);
    for (size_t element = 0; length > 0 && element < leads.size(); ++element)
    {
        const Vector at = array.GetElementLocation(element); // in wavelengths
        const double nearer = (way.x * at.x + way.y * at.y + way.z * at.z) / length;
        leads[element] = std::polar(1.0, 2 * M_PI * nearer);
    }
    return leads;
}

/// Complex values on neighbouring bands, laid out so that the compiler vectorises loops over them.
struct Block
{
    static constexpr size_t SIZE = 8;
    std::array<double, SIZE> real{};
    std::array<double, SIZE> imag{};
};

/// One path's phasor over evenly spaced bands, by rotation, which saves a sincos per band.
struct Ramp
{
    Ramp(double firstHz, double spacingHz, double metres)
        : start(Phasor(firstHz, metres))
    {
        const Complex turn = Phasor(spacingHz, metres);
        for (size_t i = 0; i < Block::SIZE; ++i)
        {
            within.real[i] = stride.real();
            within.imag[i] = stride.imag();
            stride *= turn;
        }
    }

    Complex start;     ///< On the current block's first band
    Block within;      ///< Relative to that
    Complex stride{1}; ///< From one block to the next
};

Block
SumPaths(const std::vector<Ramp>& ramps, const Complex* gains)
{
    Block sum;
    for (const Ramp& ramp : ramps)
    {
        const Complex weight = *gains++ * ramp.start;
        const Block& within = ramp.within;
#pragma GCC unroll 8
        for (size_t i = 0; i < Block::SIZE; ++i)
        {
            sum.real[i] += weight.real() * within.real[i] - weight.imag() * within.imag[i];
            sum.imag[i] += weight.real() * within.imag[i] + weight.imag() * within.real[i];
        }
    }
    return sum;
}

/// Writes sqrt(psd) H to the matrix, and scales the PSD by the mean of |H|^2.
void
ApplyPaths(const std::vector<double>& lengths,
           const std::vector<Complex>& gains,
           SpectrumValue& psd,
           ComplexMatrixArray& matrix)
{
    const size_t bands = psd.GetValuesN();
    const size_t pairs = gains.size() / lengths.size();
    const auto band = psd.ConstBandsBegin();
    const double spacing = bands > 1 ? (band[bands - 1].fc - band[0].fc) / (bands - 1) : 0;
    std::vector<Ramp> ramps;
    ramps.reserve(lengths.size());
    for (const double length : lengths)
    {
        ramps.emplace_back(band[0].fc, spacing, length);
    }

    Complex* entries = matrix.GetPagePtr(0);
    Values& densities = psd.GetValues();
    std::vector<Block> responses(pairs);
    const double perPair = 1.0 / pairs;
    for (size_t first = 0; first < bands; first += Block::SIZE)
    {
        for (size_t pair = 0; pair < pairs; ++pair)
        {
            responses[pair] = SumPaths(ramps, &gains[pair * lengths.size()]);
        }
        for (size_t i = first; i < std::min(first + Block::SIZE, bands); ++i)
        {
            NS_ABORT_MSG_IF(std::abs(band[0].fc + i * spacing - band[i].fc) > 1,
                            "The bands must be evenly spaced");
            const double amplitude = std::sqrt(densities[i]);
            double power = 0;
            for (const Block& response : responses)
            {
                const double real = amplitude * response.real[i - first];
                const double imag = amplitude * response.imag[i - first];
                *entries++ = {real, imag};
                power += real * real + imag * imag;
            }
            densities[i] = power * perPair;
        }
        for (Ramp& ramp : ramps)
        {
            ramp.start *= ramp.stride;
        }
    }
}

} // namespace

TypeId
ScattererSpectrumPropagationLossModel::GetTypeId()
{
    static TypeId tid =
        TypeId("ns3::ScattererSpectrumPropagationLossModel")
            .SetParent<PhasedArraySpectrumPropagationLossModel>()
            .SetGroupName("Netduel")
            .AddConstructor<ScattererSpectrumPropagationLossModel>()
            .AddAttribute("KFactor",
                          "The direct path's power over that of all bounces together, in dB.",
                          DoubleValue(9),
                          MakeDoubleAccessor(&ScattererSpectrumPropagationLossModel::m_kFactorDb),
                          MakeDoubleChecker<double>(-100, 100));
    return tid;
}

void
ScattererSpectrumPropagationLossModel::AddScatterer(const Vector& position)
{
    NS_LOG_INFO("Adds a scatterer at " << position);
    m_scatterers.push_back(position);
}

std::vector<double>
ScattererSpectrumPropagationLossModel::GetPathLengths(const Vector& from, const Vector& to) const
{
    std::vector<double> lengths{CalculateDistance(from, to)};
    for (const Vector& scatterer : m_scatterers)
    {
        lengths.push_back(CalculateDistance(from, scatterer) + CalculateDistance(scatterer, to));
    }
    return lengths;
}

double
ScattererSpectrumPropagationLossModel::GetAmplitude(size_t path) const
{
    if (m_scatterers.empty())
    {
        return 1;
    }
    const double k = std::pow(10, m_kFactorDb / 10);
    return std::sqrt((path == 0 ? k : 1.0 / m_scatterers.size()) / (k + 1));
}

Ptr<SpectrumSignalParameters>
ScattererSpectrumPropagationLossModel::DoCalcRxPowerSpectralDensity(
    Ptr<const SpectrumSignalParameters> params,
    Ptr<const MobilityModel> sender,
    Ptr<const MobilityModel> receiver,
    Ptr<const PhasedArrayModel> senderArray,
    Ptr<const PhasedArrayModel> receiverArray) const
{
    const Vector from = sender->GetPosition();
    const Vector to = receiver->GetPosition();
    const std::vector<double> lengths = GetPathLengths(from, to);
    const size_t paths = lengths.size();
    const size_t rows = receiverArray->GetNumElems();
    const size_t pairs = rows * senderArray->GetNumElems();

    std::vector<Complex> gains(pairs * paths);
    for (size_t path = 0; path < paths; ++path)
    {
        const auto leaving = Steer(*senderArray, from, path == 0 ? to : m_scatterers[path - 1]);
        const auto arriving = Steer(*receiverArray, to, path == 0 ? from : m_scatterers[path - 1]);
        const double amplitude = GetAmplitude(path);
        for (size_t pair = 0; pair < pairs; ++pair)
        {
            gains[pair * paths + path] = amplitude * arriving[pair % rows] * leaving[pair / rows];
        }
    }

    Ptr<SpectrumSignalParameters> received = params->Copy();
    auto matrix = Create<ComplexMatrixArray>(rows, pairs / rows, received->psd->GetValuesN());
    ApplyPaths(lengths, gains, *received->psd, *matrix);
    received->spectrumChannelMatrix = matrix;
    return received;
}

int64_t
ScattererSpectrumPropagationLossModel::DoAssignStreams(int64_t)
{
    return 0;
}

} // namespace ns3
