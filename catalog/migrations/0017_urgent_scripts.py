from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0016_observations_of_a_run"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="script",
            index=models.Index(
                condition=models.Q(("pending__gte", 1000000)),
                fields=["moment"],
                name="script_urgent",
            ),
        ),
    ]
