from agents.models.panels import Panel, Persona
from agents.models.profiles import ModelProfile
from agents.models.prompts import TemplateVersion
from agents.models.refinement import Generation, Generator, Iteration, PromptVersion, Rating
from agents.models.runs import Call, RoleModel, Run
from agents.models.traffic import Flight, Worker

__all__ = [
    "Call",
    "Flight",
    "Generation",
    "Generator",
    "Iteration",
    "ModelProfile",
    "Panel",
    "Persona",
    "PromptVersion",
    "Rating",
    "RoleModel",
    "Run",
    "TemplateVersion",
    "Worker",
]
