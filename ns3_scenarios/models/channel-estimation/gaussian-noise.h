#ifndef GAUSSIAN_NOISE_H
#define GAUSSIAN_NOISE_H

#include <array>
#include <cmath>
#include <cstdint>

namespace ns3
{

/**
 * Standard normal variates by Marsaglia and Tsang's ziggurat, over the SplitMix64 generator.
 *
 * An estimate takes two variates per antenna and subcarrier. NormalRandomVariable needs twelve
 * times as long for each, which would double the time of a step in the spoofing scenario.
 */
class GaussianNoise
{
  public:
    explicit GaussianNoise(uint64_t seed);

    double Draw()
    {
        const uint64_t bits = DrawBits();
        const size_t layer = bits % LAYERS;
        const double x = (static_cast<int64_t>(bits) >> 11) * 0x1p-52 * m_widths[layer];
        return std::abs(x) < m_widths[layer + 1] ? x : DrawAtEdge(layer, x);
    }

  private:
    static constexpr size_t LAYERS = 256;

    uint64_t DrawBits()
    {
        uint64_t bits = m_state += 0x9e3779b97f4a7c15;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
        return bits ^ (bits >> 31);
    }

    /// Uniform in (0, 1].
    double DrawUniform();

    /// The rare case: x lies in the part of its layer that the bell cuts through.
    double DrawAtEdge(size_t layer, double x);

    uint64_t m_state;
    std::array<double, LAYERS + 1> m_widths; ///< Of layers of equal area, from the bottom up
};

} // namespace ns3

#endif
