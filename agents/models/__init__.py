from agents.models.checks import Source, TextCheck
from agents.models.claims import Cluster, ClusterMap, EmbeddedBatch
from agents.models.evaluations import Attribution, ClaimRating, SafetyText, SimulationText
from agents.models.panels import Panel, Persona
from agents.models.posts import Post, PostSet
from agents.models.profiles import ModelProfile
from agents.models.prompts import TemplateVersion
from agents.models.refinement import Generation, Generator, Iteration, PromptVersion, Quote, Rating
from agents.models.runs import Call, RoleModel, Run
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
    "TemplateVersion",
    "TextCheck",
    "Worker",
]
