from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0015_import_datasets"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="observation",
            name="observation_run",
        ),
        migrations.AddIndex(
            model_name="observation",
            index=models.Index(fields=["run", "state", "report", "moment"], name="observation_run"),
        ),
    ]
