from agents.models.calibration import PairRating
from agents.models.checks import Source, TextCheck
from agents.models.claims import Cluster, ClusterMap, EmbeddedBatch
from agents.models.evaluations import Attribution, ClaimRating, SafetyText, SimulationText
from agents.models.panels import Panel, Persona
from agents.models.posts import Post, PostSet
from agents.models.profiles import ModelProfile, StoredKey
from agents.models.prompts import TemplateVersion
from agents.models.refinement import Generation, Generator, Iteration, PromptVersion, Quote, Rating
from agents.models.runs import Call, RoleModel, Run, Stall
from agents.models.traffic import Flight, Worker

__all__ = [
    "Attribution",
    "Call",
    "ClaimRating",
    "Cluster",
    "ClusterMap",
    "EmbeddedBatch",
    "Flight",
    "Generation",
    "Generator",
    "Iteration",
    "ModelProfile",
    "PairRating",
    "Panel",
    "Persona",
    "Post",
    "PostSet",
    "PromptVersion",
    "Quote",
    "Rating",
    "RoleModel",
    "Run",
    "SafetyText",
    "SimulationText",
    "Source",
    "Stall",
    "StoredKey",
    "TemplateVersion",
    "TextCheck",
    "Worker",
]
