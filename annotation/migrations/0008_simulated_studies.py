from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0007_wider_seeds"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="simulated",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="Its judgments were made by a program, not by people.",
            ),
        ),
    ]
