"""The CPU time of a stage in the deception simulator, and of a step of DDPG."""

import functools

from cpu_time import learner_ms, step_ms

from netduel.ns3_scenarios.deception import Deception

PERIOD_S, STAGES = 15, 10
stage_ms = functools.partial(step_ms, Deception, PERIOD_S, STAGES)

if __name__ == "__main__":
    print(f"defaults: {stage_ms():.1f} ms a stage")
    print(f"links=point-to-point: {stage_ms(links='point-to-point'):.1f} ms a stage")
    print(f"lean_training: {stage_ms(**Deception.Params().lean()):.1f} ms a stage")
    for rate in (0.01, 0.2):
        print(f"attack_rates=[{rate}]: {stage_ms(attack_rates=[rate]):.1f} ms a stage")
    print(f"ddpg: {learner_ms('deception', 'ddpg'):.2f} ms to act and update")
