#include "config/exposure.h"

#include "base/text.h"

/* The settings, beyond those that is_harmless_kind covers, that have no say in where secrets go. */
static const char *const harmless[SECTION_COUNT] = {
	[SECTION_DATABASE] =
		"modems limit_per_day limit_per_month migrate max_connections min_idle "
		"max_uses lazy_start layout request_reports national_senders",
	[SECTION_MODEM] = "family baud flow_control slow_writes smsc number init cnmi keep_link "
			  "receive ussd_form inbox reserved limit_per_minute limit_per_hour "
			  "limit_per_day limit_per_month credit_ussd credit_answers "
			  "credit_decimal_mark credit_low credit_after_parts",
	[SECTION_SMPP] =
		"sender in_flight rate system_type service_type sender_ton sender_npi "
		"recipient_ton recipient_npi alphabet default_alphabet long_messages receipt_ids "
		"receipt_per receipt_recipient no_credit_status inbox reserved limit_per_minute "
		"limit_per_hour limit_per_day limit_per_month",
	[SECTION_WEBHOOK] = "events database method body content_type",
	[SECTION_MAIL] = "from",
};

/* A list of hosts may have a password for each. */
static const char lists_of_hosts[] = "hosts_file zookeeper";

bool exposure_may_set(const struct setting *setting)
{
	return !setting->local_only && (!setting->form || setting->form->over_http);
}

bool exposure_may_change(const struct section *section, const void *values)
{
	return section != &sections[SECTION_RULE] ||
	       !((const struct rule_config *)values)->hook.count;
}

static bool may_be_secret(const struct setting *setting)
{
	return setting->secret || (setting->form && setting->form->mask);
}

static bool show_masked(const struct outline_entry *entry, const char *folder, struct buffer *shown)
{
	const struct text_form *form = entry->setting->form;
	struct buffer kept = { 0 };
	struct buffer masked = { 0 };
	struct fault why;

	if (form && form->mask && entry->setting->type != &type_list &&
	    form->read(entry->value, folder, &kept, &why))
		form->mask(buffer_text(&kept), &masked);

	/* A secret that looks like the mask must not give itself away by that. */
	bool whole = masked.length && text_equal(masked.bytes, kept.bytes) &&
	             !text_equal(masked.bytes, SECRET_MASK);
	buffer_add_text(shown, whole ? entry->value : masked.length ? masked.bytes : SECRET_MASK);
	buffer_free(&masked);
	buffer_free(&kept);
	return whole;
}

bool exposure_show(const struct outline_entry *entry, const char *folder, struct buffer *shown)
{
	const struct setting *setting = entry->setting;

	if (entry->source == SOURCE_LINE && may_be_secret(setting))
		return show_masked(entry, folder, shown);

	/* A command's arguments, for one, may hold anything. */
	bool plain = entry->source == SOURCE_LINE &&
	             (!setting->form || setting->form->over_http || setting->form == &form_path);
	buffer_add_text(shown, plain ? entry->value : SECRET_MASK);
	return plain;
}

bool exposure_holds_secret(const struct outline_entry *entry, const char *folder)
{
	struct buffer shown = { 0 };
	bool holds = may_be_secret(entry->setting)
	                     ? !exposure_show(entry, folder, &shown)
	                     : names_include(lists_of_hosts, entry->setting->name);

	buffer_free(&shown);
	return holds;
}

static bool is_harmless_kind(const struct setting *setting)
{
	static const struct text_form *const forms[] = { &form_password, &form_pin,
		                                         &form_sql_name, &form_status,
		                                         &form_phone_id, &form_pattern };

	for (size_t i = 0; i < COUNT_OF(forms); i++)
		if (setting->form == forms[i])
			return true;
	return setting->type == &type_duration || setting->type == &type_window;
}

bool exposure_steers_secrets(const struct section *section, const struct setting *setting)
{
	return !is_harmless_kind(setting) &&
	       !names_include(harmless[section - sections], setting->name);
}
