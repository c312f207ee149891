from annotation.admin import studies, texts, topics

__all__ = ["studies", "texts", "topics"]
