/* From a file and two formulas to every criterion and a verdict:
 *
 *     cc criteria.c $(pkg-config --cflags --libs emd) && ./a.out puromycin.csv */
#include <emd/emd.h>
#include <gsl/gsl_errno.h>

static void print(const emd_report *report)
{
    for (const emd_criterion *c = emd_criteria; c->name; c++) {
        const emd_ranking ranking = emd_report_ranking(report, c);
        if (emd_report_known(report, c) > 0)
            printf("%-16s %9.4g %9.4g  %s\n", c->name, emd_report_value(report, c, 0).value,
                   emd_report_value(report, c, 1).value,
                   ranking.decided ? report->names[ranking.best] : "");
    }
    for (size_t i = 0; i < report->remark_count; i++)
        puts(report->remarks[i].text);
    for (size_t m = 0; m < report->count; m++)
        printf("%s: %s\n", report->names[m], emd_outcome_names[report->emd.verdicts[m].outcome]);
}

int main(int argc, char **argv)
{
    const char *const formulas[] = {"saturating = Vm*conc/(K + conc)", "proportional = b*conc"};
    const char *const priors[] = {"Vm=uniform(0,500)", "K=loguniform(0.001,10)",
                                  "b=uniform(0,1000)", "sigma=loguniform(1,500)"};
    const emd_model_request request = {
        .models = {2, formulas}, .observed = "rate", .priors = {4, priors}};
    gsl_set_error_handler_off();

    emd_error err;
    emd_model_set models = {0};
    emd_report *report = NULL;
    emd_table *data =
        emd_model_set_load(&models, &request, argc > 1 ? argv[1] : "puromycin.csv", &err);
    if (data)
        report = emd_report_on_models(&models, data, NULL, NULL, NULL, &err);
    const int status = report ? 0 : 1;
    if (report)
        print(report);
    else
        fprintf(stderr, "criteria: %s\n", err.message);

    emd_report_free(report);
    emd_model_set_free(&models);
    emd_table_free(data);
    return status;
}
