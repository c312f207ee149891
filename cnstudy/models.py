from django.contrib.auth.models import AbstractUser


class User(AbstractUser):
    """A researcher. Annotators have no account: they are `annotation.Participant` rows."""
