"""A procedural performer: simulated people who act, rest and go about their life."""

from skeleton_drivers.simulator.repertoire import ACTIONS, GESTURES, PASTIMES
from skeleton_drivers.simulator.scenes import background, perform
from skeleton_drivers.simulator.simulation import Simulation

__all__ = ["ACTIONS", "GESTURES", "PASTIMES", "Simulation", "background", "perform"]
