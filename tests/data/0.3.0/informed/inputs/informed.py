import netduel


class Informed(netduel.Agent):
    def act(self, ask, explore):
        return self.role.facts["game"].best_fixed[:1, :1]
