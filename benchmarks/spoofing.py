"""The CPU time of a frame in the spoofing simulator, and of a step of each DDPG."""

from cpu_time import learner_ms, step_ms

from netduel.ns3_scenarios.spoofing import Spoofing

if __name__ == "__main__":
    for channel in ("scatterers", "3gpp"):
        for antennas, steps in ((1, 200), (64, 6)):
            cost = step_ms(Spoofing, 0.07, steps, channel=channel, antennas=antennas)
            cost /= Spoofing.Params().frames_per_step
            print(f"channel={channel} antennas={antennas}: {cost:.3f} ms a frame")
    for preset in ("ddpg", "ddpg-fast"):
        print(f"{preset}: {learner_ms('spoofing', preset):.2f} ms to act and update")
