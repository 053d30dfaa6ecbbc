from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0018_search_index"),
    ]

    operations = [
        migrations.CreateModel(
            name="InboxReading",
            fields=[
                ("digest", models.TextField(primary_key=True, serialize=False)),
                ("body", models.BinaryField()),
            ],
        ),
    ]
