"""Finite Markov chains in discrete time, and what they share with those in continuous time."""

from engine.chain.base import MarkovChain
from engine.chain.construction import ChainLike
from engine.chain.convergence import compute_total_variation
from engine.chain.hitting import Hitting
from engine.chain.model import Chain
from engine.chain.pagerank import create_pagerank_chain
from engine.chain.passage import Passage
from engine.chain.rewards import Rewards
from engine.chain.states import CommunicatingClass, Start

__all__ = [
    "Chain",
    "ChainLike",
    "CommunicatingClass",
    "Hitting",
    "MarkovChain",
    "Passage",
    "Rewards",
    "Start",
    "compute_total_variation",
    "create_pagerank_chain",
]
