from agents.models.panels import Panel, Persona
from agents.models.profiles import ModelProfile
from agents.models.refinement import Generation, Generator, Iteration, PromptVersion, Rating
from agents.models.runs import Call, Run

__all__ = [
    "Call",
    "Generation",
    "Generator",
    "Iteration",
    "ModelProfile",
    "Panel",
    "Persona",
    "PromptVersion",
    "Rating",
    "Run",
]
