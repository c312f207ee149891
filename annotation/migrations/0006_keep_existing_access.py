from typing import Any

from django.conf import settings
from django.db import migrations


def keep_access(apps: Any, schema_editor: object) -> None:
    """Permissions used to cover every topic. Each account keeps just what it had."""
    Membership, Topic = (apps.get_model("annotation", name) for name in ("Membership", "Topic"))
    staff = apps.get_model(settings.AUTH_USER_MODEL).objects.filter(is_superuser=False)
    Membership.objects.bulk_create(
        Membership(topic=topic, user=user, role="account")
        for user in staff
        for topic in Topic.objects.all()
    )


class Migration(migrations.Migration):
    dependencies = [("annotation", "0005_memberships_and_ready_pairs")]
    operations = [migrations.RunPython(keep_access, migrations.RunPython.noop)]
