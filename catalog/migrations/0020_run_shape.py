from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0019_inbox_readings"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="shape",
            field=models.BigIntegerField(null=True),
        ),
        migrations.RemoveIndex(
            model_name="run",
            name="run_parent",
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("parent_key__isnull", False)),
                fields=["parent_key", "process", "shape", "started"],
                name="run_parent",
            ),
        ),
    ]
